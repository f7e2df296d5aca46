import { Combobox, Kbd, TextInput, useCombobox } from "@mantine/core";
import { useDebouncedValue, useWindowEvent } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { useNavigate } from "react-router";
import { Hint } from "@/shared/ui/page";
import { type Hit, KINDS, linkTo, useSearch, whereabouts } from "./hits";
import classes from "./search.module.css";

export function SearchBox() {
  const navigate = useNavigate();
  const combobox = useCombobox();
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [q] = useDebouncedValue(text.trim(), 150);
  const query = useSearch(q);
  const found = text.trim() && q ? query.data : undefined;
  const isCurrent = q === text.trim() && !!found && !query.isPlaceholderData;
  // Enter may come before the answer does, and must not open a hit for what was typed earlier.
  const [wantsFirst, setWantsFirst] = useState(false);

  useWindowEvent("keydown", (event) => {
    if (!isShortcut(event)) return;
    event.preventDefault();
    input.current?.focus();
    input.current?.select();
  });

  function open(hit: Hit | undefined) {
    setWantsFirst(false);
    if (!hit) return;
    setText("");
    combobox.closeDropdown();
    document.getElementById("content")?.focus({ preventScroll: true });
    void navigate(linkTo(hit));
  }

  useEffect(() => {
    if (wantsFirst && isCurrent) open(found.items[0]);
  });

  const { selectFirstOption } = combobox;
  useEffect(() => {
    if (isCurrent && found) selectFirstOption();
  }, [isCurrent, found, selectFirstOption]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && !isCurrent && text.trim()) setWantsFirst(true);
    if (event.key === "Escape") setWantsFirst(false);
  }

  return (
    <search className={classes.box}>
      <Combobox
        store={combobox}
        onOptionSubmit={(index) => open(found?.items[Number(index)])}
        position="bottom-end"
        width="min(600px, 100vw - 24px)"
        withinPortal={false}
        shadow="md"
      >
        <Combobox.Target withExpandedAttribute>
          <TextInput
            ref={input}
            role="combobox"
            aria-label="Find a SID, host, mount or disk"
            aria-keyshortcuts="/ Control+K"
            placeholder="SID, host, mount, disk"
            autoCapitalize="none"
            spellCheck={false}
            maxLength={1000}
            size="xs"
            leftSection={<IconSearch size={15} />}
            rightSection={
              <Kbd size="xs" visibleFrom="sm" aria-hidden>
                /
              </Kbd>
            }
            rightSectionPointerEvents="none"
            value={text}
            onChange={({ currentTarget: { value } }) => {
              setText(value);
              setWantsFirst(false);
              combobox.resetSelectedOption();
              combobox.openDropdown();
            }}
            onKeyDown={onKeyDown}
            onFocus={() => combobox.openDropdown()}
            onClick={() => combobox.openDropdown()}
            onBlur={() => {
              setWantsFirst(false);
              combobox.closeDropdown();
            }}
          />
        </Combobox.Target>
        <Combobox.Dropdown>
          <Combobox.Options aria-label="Hits" className={classes.hits}>
            {found?.items.map((hit, index) => (
              <Combobox.Option
                key={`${hit.kind} ${linkTo(hit)} ${hit.name}`}
                value={String(index)}
                className={classes.hit}
              >
                <span>{KINDS[hit.kind]}</span>
                <strong>{hit.name}</strong>
                <span>{whereabouts(hit)}</span>
              </Combobox.Option>
            ))}
          </Combobox.Options>
          <div role="status" className={classes.note}>
            <Hint>{text.trim() ? (query.error?.message ?? outcome(isCurrent && found)) : ADVICE}</Hint>
          </div>
        </Combobox.Dropdown>
      </Combobox>
    </search>
  );
}

const ADVICE =
  'Type a SID, a host, a mount, a disk, a volume group or a resource id. You can combine words, as in "ed1 log".';

function outcome(found: { items: Hit[]; more: boolean } | false) {
  if (!found) return "Searching…";
  if (found.more) return "There are more. Add a SID or a host's name to narrow it down.";
  return found.items.length
    ? "Choose with the arrow keys, and press Enter to open."
    : "No SID, host, mount or disk matches.";
}

/** A slash that is typed into a field belongs there, and an open dialog keeps the focus. */
function isShortcut({ key, ctrlKey, metaKey, target }: globalThis.KeyboardEvent) {
  const within = (selector: string) => target instanceof Element && !!target.closest(selector);
  if (within("[role=dialog]")) return false;
  if (ctrlKey || metaKey) return key === "k";
  return key === "/" && !within("input:not([type=radio], [type=checkbox]), textarea, select");
}
