"""The recurrent composition loop of section 3."""
