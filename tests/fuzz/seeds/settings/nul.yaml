socket: "a\0b"
