"""What ridgecheck says of real libraries, as the page docs/scoreboard.md."""
