"""What a host would be like after a change, by the same rules. Terraform plans and the planner ask this."""
