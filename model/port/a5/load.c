/* Loads orchestration functions on the device. This alone of the port needs the C library. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "port/a5/device.h"
#include "port/port.h"

/* Closes the file. */
static bool write_image(int file, const char *bytes, uint64_t size)
{
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0)
            break;
        bytes += written;
        size -= (uint64_t)written;
    }
    return close(file) == 0 && size == 0;
}

/* The loader takes nothing but files. */
static void *open_image(const struct a5_load_arguments *arguments)
{
    char path[2 * A5_NAME_SIZE];
    snprintf(path, sizeof path, "%.*s/orchestration-XXXXXX", A5_NAME_SIZE, arguments->folder);
    int file = mkstemp(path);
    void *library = NULL;
    if (file < 0 || !write_image(file, arguments->image, arguments->image_size)) {
        port_log("Cannot write %s: %s", path, strerror(errno));
    } else {
        library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        if (!library)
            port_log("Cannot load the orchestration library: %s", dlerror());
    }
    if (file >= 0)
        unlink(path);
    return library;
}

int a5_aicpu_load(void *load_arguments)
{
    const struct a5_load_arguments *arguments = load_arguments;
    void *library = open_image(arguments);
    if (!library)
        return -1;
    char symbol[A5_NAME_SIZE + 1];
    snprintf(symbol, sizeof symbol, "%.*s", A5_NAME_SIZE,
             *arguments->symbol ? arguments->symbol : "aicpu_orchestration_entry");
    void *function = dlsym(library, symbol);
    if (!function) {
        port_log("The orchestration library has no function %s", symbol);
        dlclose(library);
        return -1;
    }
    *arguments->loaded = (struct a5_orchestration){(uintptr_t)function, (uintptr_t)library};
    return 0;
}

int a5_aicpu_unload(void *load_arguments)
{
    struct a5_orchestration *loaded = ((const struct a5_load_arguments *)load_arguments)->loaded;
    void *library = (void *)(uintptr_t)loaded->library;
    *loaded = (struct a5_orchestration){0};
    return library && dlclose(library) == 0 ? 0 : -1;
}
