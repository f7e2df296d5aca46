#cloud-config
# Enrols a new VM at its first boot. Put in your server's address and an enrolment token.
# The VM keeps a copy of this text, so use a token that expires soon. Pass it as custom data, which only root can
# read, and not as user data, which the metadata service shows to every process.
# Enrolment also installs the sampler of the disks' load. To do without it, add --sampler off to the enrol command.
write_files:
  - path: /run/diskscape-enrol/token
    permissions: "0600"
    content: ENROLMENT_TOKEN

runcmd:
  # In brackets, so that it does not affect other runcmd entries.
  - |
    (
      set -eu
      server=https://diskscape.example.com
      folder=/run/diskscape-enrol
      trap 'rm -rf "$folder"' EXIT
      curl -fsS --retry 10 -o "$folder/diskscape-agent.pyz" "$server/diskscape-agent.pyz"
      sh "$folder/diskscape-agent.pyz" enrol --server "$server" --token-file "$folder/token"
    )
