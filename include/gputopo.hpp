/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Owning pointers and ranges for C++17. The functions are those of the C headers.
 *
 *	gputopo::topology topology;
 *
 *	if (gputopo_load(nullptr, gputopo::out(topology), nullptr) == 0)
 *		for (const gputopo_gpu *gpu : gputopo::gpus(topology.get()))
 *			std::puts(gputopo_gpu_address(gpu));
 */
#ifndef GPUTOPO_HPP
#define GPUTOPO_HPP

#include <cstddef>
#include <gputopo.h>
#include <gputopo/place.h>
#include <iterator>
#include <memory>

namespace gputopo
{

template <auto free> struct deleter {
	template <class Object> void operator()(Object *object) const noexcept
	{
		free(object);
	}
};

using binding = std::unique_ptr<gputopo_binding, deleter<gputopo_binding_free>>;
using options = std::unique_ptr<gputopo_options, deleter<gputopo_options_free>>;
using plan = std::unique_ptr<gputopo_plan, deleter<gputopo_plan_free>>;
using plan_options = std::unique_ptr<gputopo_plan_options, deleter<gputopo_plan_options_free>>;
using set = std::unique_ptr<gputopo_set, deleter<gputopo_set_free>>;
using topology = std::unique_ptr<gputopo_topology, deleter<gputopo_free>>;

/* Memory from <gputopo/memory.h>, which is freed with its size: buffer(nullptr, { size }). */
struct buffer_deleter {
	std::size_t size;

	void operator()(void *memory) const noexcept
	{
		gputopo_memory_free(memory, size);
	}
};
using buffer = std::unique_ptr<void, buffer_deleter>;

/*
 * Stands for the result parameter of a C function. The owner gets the result at the end of the
 * full expression, and stays as it was if the call fails.
 */
template <class Owner> class out
{
      public:
	explicit out(Owner &owner) noexcept : owner_(owner)
	{
	}
	out(const out &) = delete;
	out &operator=(const out &) = delete;
	~out()
	{
		if (result_)
			owner_.reset(result_);
	}
	operator typename Owner::pointer *() noexcept
	{
		return &result_;
	}

      private:
	Owner &owner_;
	typename Owner::pointer result_ = nullptr;
};

/* A range borrows from its parent. A Cursor has get(), advance() and a `place`. */
template <class Cursor> struct range {
	struct iterator {
		using iterator_category = std::input_iterator_tag;
		using value_type = decltype(Cursor().get());
		using difference_type = std::ptrdiff_t;
		using pointer = void;
		using reference = value_type;

		Cursor cursor;

		value_type operator*() const
		{
			return cursor.get();
		}
		iterator &operator++()
		{
			cursor.advance();
			return *this;
		}
		iterator operator++(int)
		{
			iterator before = *this;

			cursor.advance();
			return before;
		}
		bool operator==(const iterator &other) const
		{
			return cursor.place == other.cursor.place;
		}
		bool operator!=(const iterator &other) const
		{
			return !(*this == other);
		}
	};

	Cursor first;
	Cursor last;

	iterator begin() const
	{
		return { first };
	}
	iterator end() const
	{
		return { last };
	}
};

struct id_cursor {
	const gputopo_set *parent;
	int place;

	int get() const
	{
		return place;
	}
	void advance()
	{
		place = gputopo_set_next(parent, place);
	}
};

template <class Parent, auto at> struct index_cursor {
	const Parent *parent;
	std::size_t place;

	auto get() const
	{
		return at(parent, place);
	}
	void advance()
	{
		place++;
	}
};

/* The CPUs or nodes of a set. */
inline range<id_cursor> ids(const gputopo_set *parent)
{
	return { { parent, gputopo_set_next(parent, -1) }, { parent, -1 } };
}

#define GPUTOPO_RANGE_(name, Parent, stem)                                       \
	inline range<index_cursor<Parent, stem##_at>> name(const Parent *parent) \
	{                                                                        \
		return { { parent, 0 }, { parent, stem##_count(parent) } };      \
	}

GPUTOPO_RANGE_(gpus, gputopo_topology, gputopo_gpu)
GPUTOPO_RANGE_(visible, gputopo_topology, gputopo_visible)
GPUTOPO_RANGE_(nodes, gputopo_topology, gputopo_node)
GPUTOPO_RANGE_(nics, gputopo_topology, gputopo_nic)
GPUTOPO_RANGE_(nics, gputopo_gpu, gputopo_gpu_nic)
GPUTOPO_RANGE_(ranks, gputopo_plan, gputopo_plan_rank)
GPUTOPO_RANGE_(warnings, gputopo_topology, gputopo_warning)
GPUTOPO_RANGE_(warnings, gputopo_plan, gputopo_plan_warning)
GPUTOPO_RANGE_(warnings, gputopo_binding, gputopo_binding_warning)

#undef GPUTOPO_RANGE_

} // namespace gputopo

#endif
