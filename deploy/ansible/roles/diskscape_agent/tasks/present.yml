---
- name: Look for an enrolment
  ansible.builtin.stat:
    path: "{{ diskscape_agent_config }}"
    get_checksum: false
  register: diskscape_agent_enrolment

- name: Look whether the sampler is turned off
  ansible.builtin.stat:
    path: "{{ diskscape_agent_sampler_off }}"
    get_checksum: false
  register: diskscape_agent_turned_off

- name: Make a folder on the controller
  ansible.builtin.tempfile:
    state: directory
  register: diskscape_agent_downloads
  delegate_to: localhost
  become: false
  check_mode: false
  changed_when: false

- name: Bring the server's agent to the host
  vars:
    diskscape_agent_download: "{{ diskscape_agent_downloads.path }}/diskscape-agent.pyz"
    diskscape_agent_enrols: >-
      {{ diskscape_agent_enrol_again | bool or not (diskscape_agent_enrolment.stat.exists and diskscape_agent_installed.stat.exists) }}
  block:
    - name: Download the agent
      ansible.builtin.uri:
        url: "{{ diskscape_agent_server.rstrip('/') }}/diskscape-agent.pyz"
        dest: "{{ diskscape_agent_download }}"
        ca_path: "{{ diskscape_agent_ca_file or omit }}"
        follow_redirects: none
      delegate_to: localhost
      become: false
      check_mode: false
      changed_when: false

    - name: Take its checksum
      ansible.builtin.stat:
        path: "{{ diskscape_agent_download }}"
        checksum_algorithm: sha256
      register: diskscape_agent_offered
      failed_when: diskscape_agent_sha256 | lower not in ['', diskscape_agent_offered.stat.checksum]
      delegate_to: localhost
      become: false

    - name: Tell whether the host needs it
      ansible.builtin.debug:
        msg: "{{ 'To be enrolled' if diskscape_agent_enrols | bool else 'To be upgraded' }}"
      when: >-
        diskscape_agent_enrols | bool or diskscape_agent_installed.stat.checksum != diskscape_agent_offered.stat.checksum
        or diskscape_agent_turned_off.stat.exists == diskscape_agent_sampler | bool
      register: diskscape_agent_need
      changed_when: ansible_check_mode

    - name: Run it on the host
      ansible.builtin.include_tasks: run.yml
      when: diskscape_agent_need is not skipped and not ansible_check_mode

  always:
    - name: Remove the controller's folder
      ansible.builtin.file:
        path: "{{ diskscape_agent_downloads.path }}"
        state: absent
      delegate_to: localhost
      become: false
      check_mode: false
      changed_when: false
