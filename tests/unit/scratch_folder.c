#include "tests/unit/scratch_folder.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

char *scratch_folder_create(void)
{
    const char *parent = getenv("TMPDIR");
    char *path;
    if (asprintf(&path, "%s/voxeld-test-XXXXXX", parent ? parent : "/tmp") < 0 || !mkdtemp(path)) abort();
    return path;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file;
    (void)kind;
    (void)place;
    return remove(path);
}

void scratch_folder_remove(char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(path);
}
