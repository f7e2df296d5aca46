"""The fonts, text, tables and pages of which every PDF is made."""
