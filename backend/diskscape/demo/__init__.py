"""The example landscape and the loopback stand-in for Azure. Only the command line and tests import it."""
