title: Copse Club
description: Simulated club nights of four invented players
simulated: true
games: results.csv
game_pages: 2
aliases: {Hazel: [Hazel B]}
bootstrap: 100
fields: {player: Who, id: [Date, Table], score: Tally}
