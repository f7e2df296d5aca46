---
- name: Roll out the Diskscape agent
  hosts: all
  become: true
  gather_facts: false
  roles:
    - diskscape_agent
