/* SPDX-License-Identifier: GPL-2.0 */
/* -G and -C: restricts a session to a cgroup and to CPUs. */
#pragma once

#include "runtime/session/session.h"

/* Applies the cgroup and the CPUs of session->target, if it has any, to the new @session. */
void session_restrict(const struct session *session);
