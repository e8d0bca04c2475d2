/* scratch_folder.h: a folder for one test or benchmark, under TMPDIR. */
#pragma once

char *scratch_folder_create(void);
/* With all that is in it. Frees the path. */
void scratch_folder_remove(char *path);
