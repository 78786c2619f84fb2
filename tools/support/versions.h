/* The versions of what the command stores. Each is raised when an older reader could misread it. */
#ifndef A5DES_SUPPORT_VERSIONS_H
#define A5DES_SUPPORT_VERSIONS_H

enum { REPLAY_FORMAT_VERSION = 1, REPORT_FORMAT_VERSION = 1 };

/* The commit of hw-native-sys/simpler whose behaviour the runtime core follows. */
#define UPSTREAM_COMMIT "6ebaf771"

#endif
