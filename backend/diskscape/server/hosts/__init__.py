"""Which machine is which host: enrolment, agent credentials and clones."""
