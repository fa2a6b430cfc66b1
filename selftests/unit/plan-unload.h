/* SPDX-License-Identifier: GPL-2.0 */
/* Frees a plan that was fully or partly loaded.  The helper itself keeps its plan until exit. */
#pragma once

#include "runtime/plan/file.h"

static void unload_probe(struct plan_probe *probe)
{
	vec_for_each(var, &probe->vars) {
		vec_for_each(enumerator, &var->enumerators)
			free(enumerator->name);
		free(var->enumerators.items);
		free(var->name);
	}
	free(probe->vars.items);
	free(probe->name);
	free(probe->source);
	free(probe->refusal);
	free(probe->kernel_symbol);
}

static void plan_unload(struct plan *plan)
{
	vec_for_each(probe, &plan->probes)
		unload_probe(probe);
	vec_for_each(file, &plan->files) {
		free(file->path);
		free(file->build_id);
		free(file->module);
		free(file->sites.items);
		free(file->actions.items);
	}
	vec_for_each(counter, &plan->counters)
		free(*counter);
	free(plan->counters.items);
	free(plan->probes.items);
	free(plan->files.items);
	free(plan->fetch.items);
	free(plan->by);
	*plan = (struct plan){};
}
