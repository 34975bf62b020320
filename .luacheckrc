std = "lua54"
max_line_length = 120
include_files = { "**/*.lua", ".luacheckrc" }
exclude_files = { "build*/" }
