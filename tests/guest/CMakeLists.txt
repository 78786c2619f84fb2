a5des_add_guest(guest_handshake handshake.so ${PROJECT_SOURCE_DIR}/scenarios/programs/handshake.c)
