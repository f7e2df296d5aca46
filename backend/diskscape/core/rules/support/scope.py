"""Which volumes and stores a rule applies to."""

from typing import Literal, NamedTuple

from diskscape.core.model.areas import DATA_AND_LOG, DATABASE_NAMES, Area, Database, Role
from diskscape.core.model.volumes import DiskGroup, DiskSet, FileSystem, Volume

WITH_GROUPS = (FileSystem, DiskGroup)
"""Rules about disks apply to ASM disk groups too, and those about striping and mounting do not."""
WITH_GROUPS_AND_SETS = (*WITH_GROUPS, DiskSet)
WITH_SETS = (FileSystem, DiskSet)
"""Rules that need only Azure apply to the suspected volumes of a host without a guest."""
ANY_DATABASE: tuple[Database, ...] = tuple(DATABASE_NAMES)


class Scope(NamedTuple):
    roles: tuple[Role, ...] = ()
    """Any, if empty; so are `databases`."""
    databases: tuple[Database, ...] = ()
    on: Literal["any store", "disks", "data disks", "shares"] = "any store"
    """`data disks` leaves out the OS disk and the temporary disk."""
    kind: type[Volume] | tuple[type[Volume], ...] = FileSystem
    without_role: bool = False
    """Whether it takes in volumes that SAP does not use."""

    def areas(self, volume: Volume) -> tuple[Area, ...]:
        if not self.has_stores_of(volume):
            return ()
        roles, databases = self.roles, self.databases
        return tuple(
            [
                it
                for it in volume.areas
                if (not roles or it.role in roles) and (not databases or it.database in databases)
            ]
        )

    def has_stores_of(self, volume: Volume) -> bool:
        if self.on == "any store":
            return True
        if self.on == "shares":
            return not volume.disks
        return bool(volume.disks) and not (self.on == "data disks" and volume.is_misplaced)


EVERY_FILE_SYSTEM = Scope(without_role=True)
DATA_AND_LOG_ON_DATA_DISKS = Scope(DATA_AND_LOG, on="data disks")
data_and_log = DATA_AND_LOG_ON_DATA_DISKS.areas
