import { TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { useLandscapesAs } from "@/shared/api/session";
import type { Schemas, UserRole } from "@/shared/api/types";
import { BROWSER_ZONE } from "@/shared/lib/days";
import { USER_ROLES } from "@/shared/lib/labels";
import { Choice } from "@/shared/ui/choice";
import { DialogForm } from "@/shared/ui/dialog";
import { isChosen, LandscapeAccess } from "@/shared/ui/landscape-access";
import { Hint } from "@/shared/ui/page";
import { Secret } from "@/shared/ui/secret";
import { TimeZoneField } from "@/shared/ui/time-zone-field";
import { createUser, updateUser } from "./api";

const POWERS: Record<UserRole, string> = {
  viewer: "Reads systems, hosts and findings.",
  operator:
    "Also corrects SIDs and roles, imports hosts, starts Azure checks, asks for waivers and submits checklists.",
  approver: "Also grants waivers, signs checklists and reads the audit log.",
  admin: "Also manages users, tokens and enrolment. With all landscapes, also the policy and the landscapes.",
};

const EMAIL_FIELD = {
  type: "email",
  label: "Email",
  description: "For mail about waivers and sign-offs. Without it, that mail goes to DISKSCAPE_ALERT_TO.",
  maxLength: 200,
};

export function temporaryPassword({ user, temporary_password }: Schemas["UserWithPassword"]) {
  return <Secret label={`Temporary password of ${user.username}`}>{temporary_password}</Secret>;
}

export function NewUserForm({ close }: { close: () => void }) {
  const [username, setUsername] = useInputState("");
  const [name, setName] = useInputState("");
  const [email, setEmail] = useInputState("");
  const [zone, setZone] = useState(BROWSER_ZONE);
  const [role, setRole] = useState<UserRole>("viewer");
  const [landscapes, setLandscapes] = useState(useLandscapesAs("admin"));
  return (
    <DialogForm
      submit="Create user"
      close={close}
      run={() => createUser({ username, display_name: name, email, time_zone: zone, role, landscapes })}
      disabled={!isChosen(landscapes)}
      result={temporaryPassword}
    >
      <TextInput
        label="User name"
        description="Letters, digits and . _ @ -"
        pattern="[A-Za-z0-9][A-Za-z0-9._@\-]*"
        maxLength={100}
        required
        data-autofocus
        value={username}
        onChange={setUsername}
      />
      <TextInput label="Full name" maxLength={100} value={name} onChange={setName} />
      <TextInput {...EMAIL_FIELD} value={email} onChange={setEmail} />
      <TimeZoneField value={zone} onChange={setZone} />
      <Choice label="Role" description={POWERS[role]} choices={USER_ROLES} value={role} onChange={setRole} />
      <LandscapeAccess value={landscapes} onChange={setLandscapes} />
    </DialogForm>
  );
}

export function EditUserForm({ user, close }: { user: Schemas["UserOut"]; close: () => void }) {
  const [name, setName] = useInputState(user.display_name);
  const [email, setEmail] = useInputState(user.email);
  const [zone, setZone] = useState(user.time_zone ?? BROWSER_ZONE);
  const [role, setRole] = useState(user.role);
  const [landscapes, setLandscapes] = useState(user.landscapes ?? null);
  // Only what was edited here is sent, or saving would undo what another administrator has changed meanwhile.
  const [opened] = useState(user);
  const change = {
    display_name: name === opened.display_name ? undefined : name.trim() || user.username,
    email: email === opened.email ? undefined : email,
    time_zone: zone === opened.time_zone ? undefined : zone,
    role: role === opened.role ? undefined : role,
    landscapes: landscapes === (opened.landscapes ?? null) ? undefined : landscapes,
  };
  return (
    <DialogForm submit="Save" close={close} run={() => updateUser(user.id, change)} disabled={!isChosen(landscapes)}>
      <TextInput label="Full name" maxLength={100} data-autofocus value={name} onChange={setName} />
      <TextInput {...EMAIL_FIELD} value={email} onChange={setEmail} />
      <TimeZoneField value={zone} onChange={setZone} />
      {user.single_sign_on ? (
        <Hint>
          Each sign-in takes the role and the landscapes from the identity provider, and the name and email too if it
          sends them.
        </Hint>
      ) : (
        <>
          <Choice label="Role" description={POWERS[role]} choices={USER_ROLES} value={role} onChange={setRole} />
          <LandscapeAccess value={landscapes} onChange={setLandscapes} />
        </>
      )}
    </DialogForm>
  );
}
