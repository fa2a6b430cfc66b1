// SPDX-License-Identifier: GPL-2.0
/*
 * Its arguments are commands: LIBRARY COUNT loads it, has it fault that often and unloads it.
 * "fork" and "thread" go on in a child or in a thread, "exec" runs the rest in a new image, and
 * "wait" makes the file "waiting" and waits for the file "go".  "hold LIBRARY" keeps one loaded.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void use(const char *path, int count)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*touch)(int count);

	if (!library)
		abort();
	touch = dlsym(library, "touch");
	touch(count);
	dlclose(library);
}

static void *run_commands(void *commands)
{
	pthread_t thread;

	for (char **word = commands; *word; word++) {
		if (!strcmp(*word, "fork")) {
			if (fork() && wait(NULL))
				break;
		} else if (!strcmp(*word, "thread")) {
			pthread_create(&thread, NULL, run_commands, word + 1);
			pthread_join(thread, NULL);
			break;
		} else if (!strcmp(*word, "exec")) {
			execv("/proc/self/exe", word);
		} else if (!strcmp(*word, "hold")) {
			dlopen(*++word, RTLD_NOW);
		} else if (!strcmp(*word, "wait")) {
			close(creat("waiting", 0600));
			while (access("go", F_OK))
				usleep(10000);
		} else {
			use(word[0], atoi(word[1]));
			word++;
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	run_commands(argv + 1);
	return 0;
}
