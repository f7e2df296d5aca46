---
diskscape_agent_program: "{{ diskscape_agent_root.rstrip('/') }}/opt/diskscape-agent/diskscape-agent.pyz"
diskscape_agent_config: "{{ diskscape_agent_root.rstrip('/') }}/etc/diskscape-agent/config.json"
diskscape_agent_sampler_off: "{{ diskscape_agent_root.rstrip('/') }}/etc/diskscape-agent/no-sampler"
diskscape_agent_sampler_option: "--sampler={{ 'on' if diskscape_agent_sampler | bool else 'off' }}"
