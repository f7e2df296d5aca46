---
- name: Make a folder on the host
  ansible.builtin.tempfile:
    state: directory
  register: diskscape_agent_staging
  changed_when: false

- name: Let the agent install itself
  vars:
    diskscape_agent_staged: "{{ diskscape_agent_staging.path }}/diskscape-agent.pyz"
    diskscape_agent_staged_ca: "{{ diskscape_agent_staging.path }}/ca.pem"
  block:
    - name: Copy the agent, and any CA certificate
      ansible.builtin.copy:
        src: "{{ item.from }}"
        dest: "{{ item.to }}"
        mode: "0600"
      loop:
        - { from: "{{ diskscape_agent_download }}", to: "{{ diskscape_agent_staged }}" }
        - { from: "{{ diskscape_agent_ca_file }}", to: "{{ diskscape_agent_staged_ca }}" }
      when: item.from | length > 0
      changed_when: false

    - name: Upgrade
      ansible.builtin.command:
        argv: >-
          {{ [diskscape_agent_interpreter.stdout, diskscape_agent_staged, 'upgrade', '--this-file']
             + ['--root', diskscape_agent_root, diskscape_agent_sampler_option] }}
      when: not diskscape_agent_enrols | bool
      changed_when: true

    - name: Enrol
      ansible.builtin.command:
        argv: >-
          {{ [diskscape_agent_interpreter.stdout, diskscape_agent_staged, 'enrol', '--root', diskscape_agent_root]
             + ['--server', diskscape_agent_server, '--token-file', '-', diskscape_agent_sampler_option]
             + (['--ca-file', diskscape_agent_staged_ca] if diskscape_agent_ca_file else [])
             + (['--proxy', diskscape_agent_proxy] if diskscape_agent_proxy else []) }}
        stdin: "{{ diskscape_agent_token }}"
      when: diskscape_agent_enrols | bool
      register: diskscape_agent_enrolled
      changed_when: true
      # The token must reach no log. That hides the reason of a failure too, so the next task gives it.
      no_log: true
      failed_when: false

    - name: Say how the enrolment went
      ansible.builtin.debug:
        msg: "{{ diskscape_agent_enrolled.stdout | default('') }} {{ diskscape_agent_enrolled.stderr | default('') }}"
      when: diskscape_agent_enrols | bool
      # 3 means that an administrator has yet to accept the host.
      failed_when: diskscape_agent_enrolled.rc | default(1) not in [0, 3]

  always:
    - name: Remove the host's folder
      ansible.builtin.file:
        path: "{{ diskscape_agent_staging.path }}"
        state: absent
      changed_when: false
