"""Pictures for use elsewhere: link previews, the board for a README, and badges."""
