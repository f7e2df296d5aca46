---
diskscape_agent_program: "{{ diskscape_agent_root.rstrip('/') }}/opt/diskscape-agent/diskscape-agent.pyz"
diskscape_agent_config: "{{ diskscape_agent_root.rstrip('/') }}/etc/diskscape-agent/config.json"
