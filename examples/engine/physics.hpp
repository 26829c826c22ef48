// Stands in for a physics library, and knows nothing of Weft. Like Jolt, it reports each contact
// from whichever of its workers finds it, in no order.
#pragma once

#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <tbb/parallel_for.h>
#include <vector>

struct Physics {
    static constexpr float RADIUS = 7, WIDTH = 800, HEIGHT = 500;

    struct Ball {
        glm::vec2 at, velocity;
    };
    std::vector<Ball> balls;

    explicit Physics(uint32_t count) {
        for (uint32_t i = 0; i < count; i++)
            balls.push_back(
                {{260 + i % 30 * 17, 30 + i / 30 * 17}, {float(i * 7 % 11) / 5 - 1, 0}});
    }

    template <class OnContact>
    void step(OnContact on_contact) {
        tbb::parallel_for(size_t{0}, balls.size(), [&](size_t i) { move(balls[i]); });
        tbb::parallel_for(uint32_t{0}, uint32_t(balls.size()), [&](uint32_t a) {
            for (uint32_t b = a + 1; b < balls.size(); b++) {
                glm::vec2 gap = balls[b].at - balls[a].at;
                float distance = glm::length(gap);
                if (distance > 0 && distance < 2 * RADIUS)
                    on_contact(a, b, gap * (RADIUS / distance - 0.5F));
            }
        });
    }

  private:
    static void move(Ball &ball) {
        glm::vec2 wanted = ball.at + (ball.velocity = ball.velocity * 0.99F + glm::vec2(0, 0.1F));
        ball.at = glm::clamp(wanted, glm::vec2(RADIUS), glm::vec2(WIDTH, HEIGHT) - RADIUS);
        ball.velocity += 1.5F * (ball.at - wanted);
    }
};
