/* interrupt.h: lets a command tidy up after Ctrl-C, SIGTERM or SIGHUP. Threads: the main one; any may
 * ask for the count. */
#pragma once

/* From now on those signals are only counted, and end any blocking call with EINTR. A closed pipe and a limit on file
 * size become plain write errors. */
void interrupt_catch(void);
int interrupt_count(void);
/* Ends the process by the signal that was caught, so that a shell's loop around it stops too. */
_Noreturn void interrupt_exit(void);
