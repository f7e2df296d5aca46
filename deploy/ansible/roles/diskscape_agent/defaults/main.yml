---
# Such as https://diskscape.example.com. The controller downloads the agent from it, and the hosts report to it.
diskscape_agent_server: ""
# An enrolment token, best from Ansible Vault. Only hosts that are not enrolled yet need it.
diskscape_agent_token: "{{ lookup('ansible.builtin.env', 'DISKSCAPE_ENROLMENT_TOKEN') }}"
# "absent" uninstalls.
diskscape_agent_state: present
# Enrols enrolled hosts too: after a revocation, or to change the server, the CA or the proxy.
diskscape_agent_enrol_again: false
# Whether the hosts sample their load.
diskscape_agent_sampler: true
# A private CA's certificate, as a path on the controller.
diskscape_agent_ca_file: ""
# The HTTP proxy through which the hosts reach the server.
diskscape_agent_proxy: ""
# If given, an agent with another checksum is refused.
diskscape_agent_sha256: ""
# By default the first of python3, platform-python (RHEL 8) and python3.6 (SLES 12) that is new enough.
diskscape_agent_python: ""
# A folder that stands for /, for tests.
diskscape_agent_root: /
