/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Containers and algorithms for one element type.  Before each inclusion, define ELEMENT and
 * NAME(), and the functions NAME(make), NAME(compare), NAME(hash) and NAME(get_weight).
 */

#define VECTOR struct NAME(vector)
#define NODE struct NAME(node)
#define SET struct NAME(set)
#define RING struct NAME(ring)

VECTOR
{
	ELEMENT *items;
	size_t count;
	size_t capacity;
};

NODE
{
	ELEMENT value;
	NODE *left;
	NODE *right;
	int height;
};

SET
{
	ELEMENT slots[32];
	unsigned char used[32];
	size_t count;
};

RING
{
	ELEMENT items[8];
	unsigned int head;
	unsigned int tail;
};

static inline bool NAME(is_less)(ELEMENT a, ELEMENT b)
{
	return NAME(compare)(a, b) < 0;
}

static inline bool NAME(is_equal)(ELEMENT a, ELEMENT b)
{
	return NAME(compare)(a, b) == 0;
}

static inline void NAME(swap_values)(ELEMENT *a, ELEMENT *b)
{
	ELEMENT saved = *a;

	*a = *b;
	*b = saved;
}

static inline void NAME(init_vector)(VECTOR *vector)
{
	*vector = (VECTOR){ 0 };
}

static inline size_t NAME(get_count)(const VECTOR *vector)
{
	return vector->count;
}

static inline bool NAME(is_full)(const VECTOR *vector)
{
	return vector->count == vector->capacity;
}

static inline ELEMENT *NAME(get_item)(const VECTOR *vector, size_t index)
{
	if (index >= vector->count)
		abort();
	return &vector->items[index];
}

static void NAME(grow_vector)(VECTOR *vector)
{
	vector->capacity = get_maximum(4, 2 * vector->capacity);
	vector->items = resize_block(vector->items, vector->capacity * sizeof(ELEMENT));
}

static inline void NAME(push_item)(VECTOR *vector, ELEMENT value)
{
	if (NAME(is_full)(vector))
		NAME(grow_vector)(vector);
	vector->items[vector->count++] = value;
}

static inline ELEMENT NAME(pop_item)(VECTOR *vector)
{
	return vector->items[--vector->count];
}

static inline void NAME(free_vector)(VECTOR *vector)
{
	free(vector->items);
	NAME(init_vector)(vector);
}

static void NAME(fill_vector)(VECTOR *vector, size_t count)
{
	while (NAME(get_count)(vector) < count)
		NAME(push_item)(vector, NAME(make)(get_random_below(40)));
}

static void NAME(reverse_vector)(VECTOR *vector)
{
	for (size_t low = 0, high = vector->count; low + 1 < high; low++, high--)
		NAME(swap_values)(&vector->items[low], &vector->items[high - 1]);
}

static void NAME(emit_vector)(const VECTOR *vector)
{
	for (size_t i = 0; i < vector->count; i++)
		emit_value(NAME(get_weight)(*NAME(get_item)(vector, i)));
}

static inline void NAME(insert_sorted)(ELEMENT *items, size_t index)
{
	ELEMENT value = items[index];

	for (; index && NAME(is_less)(value, items[index - 1]); index--)
		items[index] = items[index - 1];
	items[index] = value;
}

static void NAME(sort_by_insertion)(ELEMENT *items, size_t count)
{
	for (size_t i = 1; i < count; i++)
		NAME(insert_sorted)(items, i);
}

static size_t NAME(partition_items)(ELEMENT *items, size_t count)
{
	size_t boundary = 0;

	for (size_t i = 0; i + 1 < count; i++)
		if (NAME(is_less)(items[i], items[count - 1]))
			NAME(swap_values)(&items[i], &items[boundary++]);
	NAME(swap_values)(&items[boundary], &items[count - 1]);
	return boundary;
}

static void NAME(sort_items)(ELEMENT *items, size_t count)
{
	size_t pivot;

	if (count < 6) {
		NAME(sort_by_insertion)(items, count);
		return;
	}
	pivot = NAME(partition_items)(items, count);
	NAME(sort_items)(items, pivot);
	NAME(sort_items)(items + pivot + 1, count - pivot - 1);
}

static size_t NAME(find_lower_bound)(const VECTOR *vector, ELEMENT value)
{
	size_t low = 0, high = vector->count;

	while (low < high) {
		size_t middle = get_midpoint(low, high);

		if (NAME(is_less)(vector->items[middle], value))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void NAME(remove_duplicates)(VECTOR *vector)
{
	size_t kept = 0;

	for (size_t i = 0; i < vector->count; i++)
		if (!kept || !NAME(is_equal)(vector->items[kept - 1], vector->items[i]))
			vector->items[kept++] = vector->items[i];
	vector->count = kept;
}

static inline void NAME(sift_up)(ELEMENT *items, size_t index)
{
	while (index && NAME(is_less)(items[get_parent(index)], items[index])) {
		NAME(swap_values)(&items[get_parent(index)], &items[index]);
		index = get_parent(index);
	}
}

static inline void NAME(sift_down)(ELEMENT *items, size_t count)
{
	for (size_t index = 0, child; (child = get_left_child(index)) < count; index = child) {
		if (child + 1 < count && NAME(is_less)(items[child], items[child + 1]))
			child++;
		if (!NAME(is_less)(items[index], items[child]))
			break;
		NAME(swap_values)(&items[index], &items[child]);
	}
}

static void NAME(push_heap)(VECTOR *heap, ELEMENT value)
{
	NAME(push_item)(heap, value);
	NAME(sift_up)(heap->items, heap->count - 1);
}

static ELEMENT NAME(pop_heap)(VECTOR *heap)
{
	NAME(swap_values)(&heap->items[0], &heap->items[heap->count - 1]);
	NAME(sift_down)(heap->items, heap->count - 1);
	return NAME(pop_item)(heap);
}

static inline size_t NAME(find_slot)(const SET *set, ELEMENT value)
{
	size_t slot = NAME(hash)(value) % 32;

	while (set->used[slot] && !NAME(is_equal)(set->slots[slot], value))
		slot = (slot + 1) % 32;
	return slot;
}

static bool NAME(has_member)(const SET *set, ELEMENT value)
{
	return set->used[NAME(find_slot)(set, value)];
}

static void NAME(add_member)(SET *set, ELEMENT value)
{
	size_t slot = NAME(find_slot)(set, value);

	set->count += !set->used[slot];
	set->used[slot] = 1;
	set->slots[slot] = value;
}

static inline int NAME(get_height)(const NODE *node)
{
	return node ? node->height : 0;
}

static inline void NAME(update_height)(NODE *node)
{
	node->height = 1 + get_maximum(NAME(get_height)(node->left), NAME(get_height)(node->right));
}

static inline int NAME(get_balance)(const NODE *node)
{
	return NAME(get_height)(node->left) - NAME(get_height)(node->right);
}

static NODE *NAME(rotate_left)(NODE *node)
{
	NODE *top = node->right;

	node->right = top->left;
	top->left = node;
	NAME(update_height)(node);
	NAME(update_height)(top);
	return top;
}

static NODE *NAME(rotate_right)(NODE *node)
{
	NODE *top = node->left;

	node->left = top->right;
	top->right = node;
	NAME(update_height)(node);
	NAME(update_height)(top);
	return top;
}

static NODE *NAME(rebalance_tree)(NODE *node)
{
	NAME(update_height)(node);
	if (NAME(get_balance)(node) > 1) {
		if (NAME(get_balance)(node->left) < 0)
			node->left = NAME(rotate_left)(node->left);
		return NAME(rotate_right)(node);
	}
	if (NAME(get_balance)(node) < -1) {
		if (NAME(get_balance)(node->right) > 0)
			node->right = NAME(rotate_right)(node->right);
		return NAME(rotate_left)(node);
	}
	return node;
}

static NODE *NAME(create_node)(ELEMENT value)
{
	NODE *node = resize_block(NULL, sizeof(*node));

	*node = (NODE){ .value = value, .height = 1 };
	return node;
}

static NODE *NAME(insert_node)(NODE *node, ELEMENT value)
{
	if (!node)
		return NAME(create_node)(value);
	if (NAME(is_less)(value, node->value))
		node->left = NAME(insert_node)(node->left, value);
	else
		node->right = NAME(insert_node)(node->right, value);
	return NAME(rebalance_tree)(node);
}

static const NODE *NAME(find_node)(const NODE *node, ELEMENT value)
{
	int order;

	while (node && (order = NAME(compare)(value, node->value)))
		node = order < 0 ? node->left : node->right;
	return node;
}

static void NAME(free_tree)(NODE *node)
{
	if (!node)
		return;
	NAME(free_tree)(node->left);
	NAME(free_tree)(node->right);
	free(node);
}

static inline unsigned int NAME(get_length)(const RING *ring)
{
	return ring->tail - ring->head;
}

static inline bool NAME(enqueue_item)(RING *ring, ELEMENT value)
{
	if (NAME(get_length)(ring) == 8)
		return false;
	ring->items[ring->tail++ % 8] = value;
	return true;
}

static inline bool NAME(dequeue_item)(RING *ring, ELEMENT *value)
{
	if (!NAME(get_length)(ring))
		return false;
	*value = ring->items[ring->head++ % 8];
	return true;
}

static void NAME(drain_ring)(RING *ring)
{
	ELEMENT value;

	while (NAME(dequeue_item)(ring, &value))
		emit_value(NAME(hash)(value));
}

__attribute__((noinline)) void NAME(run_sort)(size_t count)
{
	VECTOR vector;

	NAME(init_vector)(&vector);
	NAME(fill_vector)(&vector, count);
	NAME(sort_items)(vector.items, vector.count);
	NAME(remove_duplicates)(&vector);
	emit_value(NAME(find_lower_bound)(&vector, NAME(make)(get_random_below(40))));
	NAME(reverse_vector)(&vector);
	NAME(emit_vector)(&vector);
	NAME(free_vector)(&vector);
}

__attribute__((noinline)) void NAME(run_heap)(size_t count)
{
	RING ring = { 0 };
	VECTOR heap;

	NAME(init_vector)(&heap);
	for (size_t i = 0; i < count; i++)
		NAME(push_heap)(&heap, NAME(make)(get_random_below(40)));
	while (NAME(get_count)(&heap))
		if (!NAME(enqueue_item)(&ring, NAME(pop_heap)(&heap)))
			NAME(drain_ring)(&ring);
	NAME(drain_ring)(&ring);
	NAME(free_vector)(&heap);
}

__attribute__((noinline)) void NAME(run_lookup)(size_t count)
{
	NODE *root = NULL;
	SET set = { 0 };

	for (size_t i = 0; i < count; i++) {
		ELEMENT value = NAME(make)(get_random_below(40));

		if (NAME(has_member)(&set, value))
			continue;
		NAME(add_member)(&set, value);
		root = NAME(insert_node)(root, value);
	}
	for (unsigned int key = 0; key < count; key += 3)
		emit_value(!!NAME(find_node)(root, NAME(make)(key)));
	NAME(free_tree)(root);
}

#undef ELEMENT
#undef NAME
