/* Prints what the dynamic loader does, for comparing a native run with a simulated one. With an
 * argument it makes one mistake instead. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(format, value) printf("%s: " format "\n", #value, value)

typedef int (*counter)(void);
typedef const char *(*namer)(void);

/* Not exported, so no library may take it for its own. */
int total = 7;

static int call(void *library, const char *name)
{
    return ((counter)dlsym(library, name))();
}

static const char *last_part(const char *path)
{
    return path && strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static bool is_loaded(const char *name)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    return library && dlclose(library) == 0;
}

static void *count_on_thread(void *library)
{
    call(library, "count");
    SHOW("%d", *(int *)dlsym(library, "here"));
    return NULL;
}

static void local_copies(void)
{
    void *one = dlopen("libone.so", RTLD_NOW);
    void *two = dlopen("$ORIGIN/plugins/libtwo.so", RTLD_LAZY);
    SHOW("%d", call(one, "count") + call(one, "count") + call(two, "count"));
    SHOW("%d", call(one, "own_calls"));
    pthread_t thread;
    pthread_create(&thread, NULL, count_on_thread, one);
    pthread_join(thread, NULL);
    SHOW("%d", *(int *)dlsym(one, "here"));
    SHOW("%d", dlopen("plugins/../plugins/libone.so", RTLD_NOW) == one);
    SHOW("%d", dlsym(RTLD_DEFAULT, "count") || dlsym(one, "hidden_calls"));
    SHOW("%d", dlclose(one) + is_loaded("libone.so"));
    SHOW("%d", dlclose(one) + is_loaded("libone.so"));
    dlclose(two);
    for (int i = 0; i < 40; i++) {
        one = dlopen("libone.so", RTLD_NOW);
        SHOW("%d", call(one, "count") + *(int *)dlsym(one, "here"));
        dlclose(one);
    }
}

static void errors(void)
{
    dlerror();
    SHOW("%s", dlopen("libabsent.so.1", RTLD_NOW) ? "" : dlerror());
    SHOW("%d", dlerror() == NULL);
    SHOW("%s", dlopen("./text.so", RTLD_NOW) ? "" : dlerror());
    SHOW("%s", dlopen("libone.so", 0) ? "" : dlerror());
    SHOW("%s", dlopen("libloose.so", RTLD_NOW) ? "" : last_part(dlerror()));
    void *mathematics = dlopen("libm.so.6", RTLD_NOW);
    SHOW("%g", ((double (*)(double))dlsym(mathematics, "cbrt"))(27));
    SHOW("%d", dlsym(RTLD_NEXT, "pthread_create") && dlsym(RTLD_DEFAULT, "chroot"));
    SHOW("%s", dlsym(RTLD_DEFAULT, "absent") ? "" : last_part(dlerror()));
}

static void scopes(void)
{
    void *loose = dlopen("libloose.so", RTLD_LAZY);
    void *one = dlopen("libone.so", RTLD_NOW | RTLD_GLOBAL);
    SHOW("%d", call(loose, "count_twice"));
    void *two = dlopen("libtwo.so", RTLD_NOW);
    SHOW("%d", call(two, "count"));
    SHOW("%d", call(two, "own_calls"));
    SHOW("%s", ((namer)dlsym(dlopen(NULL, RTLD_NOW), "name"))());
    dlclose(one);
    SHOW("%d", is_loaded("libone.so"));
    dlclose(two);
    dlclose(loose);
    SHOW("%d", is_loaded("libone.so"));
}

static int note_object(struct dl_phdr_info *object, size_t size, void *names)
{
    (void)size;
    if (strstr(object->dlpi_name, "plugins/"))
        (void)fprintf(names, "listed: %s\n", last_part(object->dlpi_name));
    return 0;
}

static void needs(void)
{
    void *user = dlopen("libuser.so", RTLD_NOW);
    SHOW("%d", call(user, "count_twice") + call(user, "count"));
    dl_iterate_phdr(note_object, stdout);
    Dl_info info;
    dladdr((char *)dlsym(user, "count") + 1, &info);
    SHOW("%s", info.dli_sname);
    SHOW("%s", last_part(info.dli_fname));
    SHOW("%d", dladdr(&info, &info));
    void *(*next_named)(const char *) = (void *(*)(const char *))dlsym(user, "next_named");
    SHOW("%d", next_named("count_twice") || next_named("count"));
    dlclose(user);
    dlclose(dlopen("libone.so", RTLD_NOW | RTLD_NODELETE));
    SHOW("%d", is_loaded("libone.so"));
    dlopen("libuser.so", RTLD_NOW);
}

static void *count_long(void *count)
{
    for (int i = 0; i < 20; i++)
        ((counter)count)();
    return NULL;
}

static int make_mistake(const char *mistake)
{
    void *library = dlopen("libone.so", RTLD_NOW);
    void *count = dlsym(library, "count");
    const volatile int *variable = dlsym(library, "total");
    const char *text = dlsym(library, "motto");
    pthread_t thread = 0;
    if (strcmp(mistake, "race") == 0) {
        pthread_create(&thread, NULL, count_long, count);
        count_long(count);
        return pthread_join(thread, NULL);
    }
    if (strcmp(mistake, "running") == 0 || strcmp(mistake, "joined") == 0)
        pthread_create(&thread, NULL, count_long, count);
    if (strcmp(mistake, "joined") == 0)
        pthread_join(thread, NULL);
    dlclose(library);
    if (strcmp(mistake, "running") == 0)
        return pthread_join(thread, NULL);
    if (strcmp(mistake, "call") == 0)
        return ((counter)count)();
    if (strcmp(mistake, "variable") == 0)
        return *variable;
    if (strcmp(mistake, "text") == 0)
        return (int)strlen(text);
    if (strcmp(mistake, "missing") == 0)
        return call(dlopen("libloose.so", RTLD_LAZY), "count_twice");
    return strchr(mistake, '.') && !dlopen(mistake, RTLD_NOW);
}

int main(int count, char **arguments)
{
    if (count > 1)
        return make_mistake(arguments[1]);
    local_copies();
    errors();
    scopes();
    needs();
    SHOW("%d", total);
}
