# Choose one with `challenge-plans solve -d NAME`. Every key may be left out.
departments:
  default:
    scope: Clear, accurate writing for any reader

  marketing:
    name: Marketing
    scope: Launch notes, product pages and announcements
    critic_role: A sceptical customer who asks what backs each claim
    tone_check: true
    # Each of these names one of your own backends, by its name, family or model.
    # generator: claude
    # critic: gpt
    # arbiter: gemini
    # fallback: gemini
