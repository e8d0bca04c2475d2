#include "api/cli/secret.h"
#include "tests/unit/scratch_folder.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool synced_bytes, synced_name;

/* Stands in for the C library's. */
int fsync(int fd)
{
    struct stat file;
    assert_int_equal(fstat(fd, &file), 0);
    if (S_ISDIR(file.st_mode))
        synced_name = synced_bytes && faccessat(fd, "secret", F_OK, 0) == 0;
    else
        synced_bytes = file.st_size > 0;
    return 0;
}

TEST(a_new_secret_is_synced_and_then_its_name)
{
    char *folder = scratch_folder_create(), *secret;
    assert_ok(secret_kept(folder, true, &secret));
    assert_true(synced_name);
    free(secret);
    scratch_folder_remove(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_new_secret_is_synced_and_then_its_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
