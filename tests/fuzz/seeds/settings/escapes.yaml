database: "a\x01\n\u2028 \_\"\\"
