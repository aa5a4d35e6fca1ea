/* SPDX-License-Identifier: Apache-2.0 */
/* Prints the machine through gputopo.hpp. The leak checker sees whether the owners free. */
#include <cstdio>
#include <gputopo.hpp>
#include <iterator>

int main()
{
	gputopo::topology topology;
	gputopo::set share;

	if (gputopo_load(nullptr, gputopo::out(topology), nullptr) < 0)
		return 1;
	for (const gputopo_gpu *gpu : gputopo::visible(topology.get())) {
		auto nics = gputopo::nics(gpu);

		gputopo_gpu_share(gpu, gputopo::out(share));
		std::printf("%s %td:", gputopo_gpu_address(gpu),
			    std::distance(nics.begin(), nics.end()));
		for (int cpu : gputopo::ids(share.get()))
			std::printf(" %d", cpu);
		std::puts("");
	}

	/* A failure leaves the last share where it is. */
	gputopo_set_minus(nullptr, nullptr, gputopo::out(share));
	std::puts(gputopo_set_text(share.get()));
}
