// SPDX-License-Identifier: GPL-2.0
/* A store through a shared mapping changes a file, but not its size or its change time. */
// needs: per-arch
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

/* A copy of this program, and a session that has sites in it and has not started. */
struct fixture {
	int session;
	int fd;
	size_t size;
	char *shared; /* a writable mapping of the file, whose pages are dirty */
	size_t site_offset;
};

static struct fixture create_fixture(void)
{
	int program = open("/proc/self/exe", O_RDONLY);
	struct fixture fixture = { .session = open_session(), .fd = memfd_create("copy", 0) };
	struct test_sites test_sites;

	fixture.size = lseek(program, 0, SEEK_END);
	if (ftruncate(fixture.fd, fixture.size))
		err(1, "cannot create the copy");
	fixture.shared = mmap(nullptr, fixture.size, PROT_READ | PROT_WRITE, MAP_SHARED, fixture.fd,
			      0);
	describe_test_sites(&test_sites, fixture.fd);
	fixture.site_offset = test_sites.sites[0].offset;
	if (pread(program, fixture.shared, fixture.size, 0) < 0 ||
	    add_probes(fixture.session) < 0 ||
	    request(fixture.session, PROBESTAT_ADD_SITES, &test_sites.request) < 0 ||
	    add_target(fixture.session, PROBESTAT_TARGET_PROCESS, 0) < 0)
		errx(1, "cannot prepare the session");
	close(program);
	return fixture;
}

/* Changes a byte in the page of the site, half a page from it. */
static void modify_page(const struct fixture *fixture)
{
	fixture->shared[fixture->site_offset ^ (getpagesize() / 2)] ^= 1;
}

static bool new_mapping_has_breakpoint(const struct fixture *fixture)
{
	char *code = mmap(nullptr, fixture->size, PROT_READ | PROT_EXEC, MAP_PRIVATE, fixture->fd,
			  0);
	bool differs = memcmp(code, fixture->shared, fixture->size);

	munmap(code, fixture->size);
	return differs;
}

static bool is_reported_as_changed(const struct fixture *fixture)
{
	struct totals totals;

	return get_totals(fixture->session, CALLER, &totals) >= 0 &&
	       totals.flags & PROBESTAT_STATUS_FILE_CHANGED;
}

int main(void)
{
	struct fixture fixture = create_fixture();

	control(fixture.session, PROBESTAT_START);
	check(new_mapping_has_breakpoint(&fixture), "a mapping of the unchanged file is probed");
	modify_page(&fixture);
	check(!new_mapping_has_breakpoint(&fixture), "a mapping of the changed page is not probed");
	check(is_reported_as_changed(&fixture), "a store after START marks the file as changed");

	fixture = create_fixture();
	modify_page(&fixture);
	control(fixture.session, PROBESTAT_START);
	modify_page(&fixture);
	check(is_reported_as_changed(&fixture), "START detects a store that is undone after it");
	return finish();
}
