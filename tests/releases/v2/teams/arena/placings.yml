title: Moonlit Arena
description: Simulated games of wolves and village between five invented players
simulated: true
game_pages: 2
void: {w4: moderator error}
ratings_by: [team]
bootstrap: 100
