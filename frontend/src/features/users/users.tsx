import { Group } from "@mantine/core";
import { useMe } from "@/shared/api/session";
import type { Schemas } from "@/shared/api/types";
import { keysOf, USER_ROLES } from "@/shared/lib/labels";
import { DataTable } from "@/shared/ui/data-table";
import { ConfirmButton, DialogButton } from "@/shared/ui/dialog";
import { accessLabel } from "@/shared/ui/landscape-access";
import { Hint, Section } from "@/shared/ui/page";
import { PagedList } from "@/shared/ui/paged-list";
import { Age } from "@/shared/ui/time";
import { resetPassword, updateUser, useUsers } from "./api";
import { EditUserForm, NewUserForm, temporaryPassword } from "./user-forms";

export function Users() {
  return (
    <Section
      title="Users"
      about="You can deactivate users but not delete them, because the history refers to them."
      actions={
        <DialogButton
          label="Add user"
          title="Add a user"
          variant="filled"
          size="sm"
          form={(close) => <NewUserForm close={close} />}
        />
      }
    >
      <PagedList list={useUsers()} empty={null}>
        {(users) => (
          <DataTable
            label="Users"
            rows={users}
            columns={{
              "User name": (user) => <strong>{user.username}</strong>,
              "Full name": (user) => user.display_name,
              Email: (user) => user.email,
              Role: (user) => (user.role_withdrawn_at ? "None" : USER_ROLES[user.role]),
              Landscapes: (user) => <UserLandscapes user={user} />,
              "Signs in with": (user) => (user.single_sign_on ? "Single sign-on" : "Password"),
              State: (user) =>
                !user.active ? "Deactivated" : user.password_is_temporary ? "Temporary password" : "Active",
              "Last sign-in": (user) => <Age at={user.last_sign_in_at} />,
              Actions: (user) => <UserActions user={user} />,
            }}
          />
        )}
      </PagedList>
    </Section>
  );
}

function UserLandscapes({ user }: { user: Schemas["UserOut"] }) {
  const fewer = keysOf(USER_ROLES).filter((role) => user.landscapes_by_role?.[role]);
  return (
    <>
      {accessLabel(user.landscapes)}
      {fewer.map((role) => (
        <Hint key={role}>
          {USER_ROLES[role]} only in {accessLabel(user.landscapes_by_role?.[role])}
        </Hint>
      ))}
    </>
  );
}

function UserActions({ user }: { user: Schemas["UserOut"] }) {
  // Resetting one's own password would sign one out before the new one could be read.
  const isSelf = useMe().data?.username === user.username;
  const toggle = user.active ? "Deactivate" : "Reactivate";
  return (
    <Group gap={6} wrap="nowrap">
      <DialogButton
        label="Edit"
        title={`Edit ${user.username}`}
        size="compact-xs"
        form={(close) => <EditUserForm user={user} close={close} />}
      />
      {!isSelf && (
        <>
          {!user.single_sign_on && (
            <ConfirmButton
              label="Reset password"
              title={`Reset the password of ${user.username}?`}
              run={() => resetPassword(user.id)}
              result={temporaryPassword}
            >
              This signs the user out everywhere and gives you a temporary password to pass on.
            </ConfirmButton>
          )}
          {/* The key closes an open dialog, which would otherwise turn into its opposite. */}
          <ConfirmButton
            key={toggle}
            label={toggle}
            title={`${toggle} ${user.username}?`}
            run={() => updateUser(user.id, { active: !user.active })}
          >
            {user.active
              ? "The user can no longer sign in, and their API tokens stop working."
              : "The user can sign in again, and their API tokens work again."}
          </ConfirmButton>
        </>
      )}
    </Group>
  );
}
