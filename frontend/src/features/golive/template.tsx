import { Box, Group, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useHasRoleEverywhere } from "@/shared/api/session";
import { CommentField } from "@/shared/ui/comment-field";
import { DataTable } from "@/shared/ui/data-table";
import { ConfirmButton, DialogButton, DialogForm } from "@/shared/ui/dialog";
import { EmptyState } from "@/shared/ui/empty-state";
import { Loaded } from "@/shared/ui/loaded";
import { Hint, Section } from "@/shared/ui/page";
import { type ManualItem, removeManualItem, saveManualItem, useTemplate } from "./api";

const EXAMPLE = {
  title: "Restore tested",
  description: "A backup of the database was restored, and the database started from it.",
};

export function Template() {
  const isAdmin = useHasRoleEverywhere("admin");
  const adding = (item?: Partial<ManualItem>) => ({
    title: "Add a manual item",
    size: "sm",
    form: (close: () => void) => <ItemForm item={item} close={close} />,
  });
  return (
    <Section
      title="Manual items"
      about={`Diskscape cannot check these items. Each one blocks every system's checklist until a person ticks it.${isAdmin ? "" : " Administrators edit them."}`}
      actions={isAdmin && <DialogButton label="Add item" variant="filled" {...adding()} />}
    >
      <Loaded query={useTemplate()}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState title="Checklists have no manual item">
              A common one is “{EXAMPLE.title}”.
              {isAdmin && (
                <Box mt="xs">
                  <DialogButton label={`Add “${EXAMPLE.title}”`} {...adding(EXAMPLE)} />
                </Box>
              )}
            </EmptyState>
          ) : (
            <DataTable
              label="Manual items"
              rows={items}
              minWidth={560}
              columns={{
                Item: (item) => <strong style={{ overflowWrap: "anywhere" }}>{item.title}</strong>,
                "What to check": (item) => (
                  <div style={{ overflowWrap: "anywhere", whiteSpace: "pre-wrap" }}>{item.description}</div>
                ),
                Actions: isAdmin && ((item) => <Actions item={item} />),
              }}
            />
          )
        }
      </Loaded>
    </Section>
  );
}

function Actions({ item }: { item: ManualItem }) {
  return (
    <Group gap={6} wrap="nowrap" w="max-content">
      <DialogButton
        label="Edit"
        title={`Edit “${item.title}”`}
        size="compact-xs"
        form={(close) => <ItemForm item={item} close={close} />}
      />
      <ConfirmButton label="Remove" title={`Remove “${item.title}”?`} run={() => removeManualItem(item.id)}>
        It is removed from the checklist of every system. Signed records keep it.
      </ConfirmButton>
    </Group>
  );
}

function ItemForm({ item, close }: { item?: Partial<ManualItem>; close: () => void }) {
  const [title, setTitle] = useInputState(item?.title ?? "");
  const [description, setDescription] = useInputState(item?.description ?? "");
  return (
    <DialogForm submit="Save" close={close} run={() => saveManualItem(item?.id, { title, description })}>
      <TextInput label="Title" required maxLength={100} data-autofocus value={title} onChange={setTitle} />
      <CommentField label="What to check" value={description} onChange={setDescription} />
      <Hint>
        {item?.id
          ? "If you change the text, the item must be ticked again on every system. Signed records stay as they are."
          : "It blocks every checklist until it is ticked there, even a submitted one."}
      </Hint>
    </DialogForm>
  );
}
