/* What the calls on sockets share, beyond what all calls on descriptors do. */
#ifndef A5DES_GUEST_LIBC_SOCKETS_WRAPPERS_H
#define A5DES_GUEST_LIBC_SOCKETS_WRAPPERS_H

#include "guest/libc/files/wrappers.h"
#include "guest/os/sockets/sockets.h"

/* Steps, as copy_in and copy_out. */
static inline int address_copy_in(struct raw_address *raw, const void *address, socklen_t size)
{
    *raw = (struct raw_address){.size = size};
    return size > sizeof raw->any ? -EINVAL : copy_in(&raw->any, address, size);
}

/* Cuts the address to the room that `*size` gives, and puts its whole size there. */
static inline int address_copy_out(void *address, socklen_t *size, const struct raw_address *raw)
{
    int room = 0, error = copy_in(&room, size, sizeof room);
    if (error || room < 0)
        return error ? error : -EINVAL;
    error = copy_out(address, &raw->any, MIN((socklen_t)room, raw->size));
    return error ? error : copy_out(size, &raw->size, sizeof *size);
}

#endif
