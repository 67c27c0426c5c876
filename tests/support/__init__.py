"""What the tests share: events, a plain reference, and FastJet as an oracle."""
