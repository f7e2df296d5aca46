---
- name: Check the variables
  ansible.builtin.assert:
    that: diskscape_agent_state == 'absent' or (diskscape_agent_state == 'present' and diskscape_agent_server is url(['http', 'https']))
    fail_msg: Set diskscape_agent_server to the server's address, and diskscape_agent_state to present or absent.
    quiet: true

- name: Look for the agent
  ansible.builtin.stat:
    path: "{{ diskscape_agent_program }}"
    checksum_algorithm: sha256
  register: diskscape_agent_installed

- name: Uninstall the agent
  ansible.builtin.command:
    argv: ["{{ diskscape_agent_python }}", "{{ diskscape_agent_program }}", uninstall, --root, "{{ diskscape_agent_root }}"]
    removes: "{{ diskscape_agent_program }}"
  when: diskscape_agent_state == 'absent'

- name: Install or upgrade the agent
  ansible.builtin.include_tasks: present.yml
  when: diskscape_agent_state == 'present'
