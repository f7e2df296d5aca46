"""What changed and when: timelines, comparisons, trends and retention."""
