"""Scores: frozen records, MusicXML and MIDI, repeats and transposition."""
