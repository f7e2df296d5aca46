"""How to supply the evidence whose lack a rule, or a system's status, gives as its reason."""

from diskscape.server.judging.systems import NO_DATABASE

_COLLECT = "Let the agent report as root. The host's page shows what is wrong with each file."
# The first entry that has a phrase of the reason applies.
BY_PHRASE = (
    ((NO_DATABASE,), "Name its database system in the system's settings, or mark it application-only."),
    (("judging failed",), "Have an administrator read the server's log. Judging is tried again by itself."),
    (("it has no host",), "Enrol or import a host of this system, or restore one that was retired."),
    (("add it to the policy",), "Have an administrator add the VM size's limits to the policy, under vm_sizes."),
    (("next report", "reported since"), "Wait for the next report of each of the system's hosts."),
    (("being asked again",), "Wait until Azure has been read again."),
    (("no other node",), "Enrol the other nodes of the cluster."),
    (("is not mounted", "mounted on demand"), "Mount it, or take it out of fstab, and let the host report again."),
    (("imds.json",), f"Connect its subscription under Settings, or supply the VM's metadata. {_COLLECT}"),
    (("Azure",), "Connect its subscription under Settings, and see that its sweeps succeed."),
)


def remedy(reason: str) -> str:
    return next((how for phrases, how in BY_PHRASE if any(each in reason for each in phrases)), _COLLECT)
