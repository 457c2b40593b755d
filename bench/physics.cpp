// Box2D, whose vector arithmetic is thousands of tiny inline functions. Usage: physics pyramid|mixer STEPS
#include <box2d/box2d.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace
{

b2Body *add_body(b2World &world, b2BodyType type, b2Vec2 position)
{
    b2BodyDef definition;
    definition.type = type;
    definition.position = position;
    return world.CreateBody(&definition);
}

void add_box(b2Body *body, b2Vec2 half_size, b2Vec2 centre)
{
    b2PolygonShape box;
    box.SetAsBox(half_size.x, half_size.y, centre, 0);
    body->CreateFixture(&box, 5);
}

void build_pyramid(b2World &world)
{
    constexpr int rows = 20;
    add_box(add_body(world, b2_staticBody, {0, 0}), {40, 1}, {0, -1});
    for (int row = 0; row < rows; row++)
        for (int column = row; column < rows; column++)
            add_box(add_body(world, b2_dynamicBody,
                             {1.125F * static_cast<float>(column) - 0.5625F * static_cast<float>(row) - 7,
                              0.75F + 1.25F * static_cast<float>(row)}),
                    {0.5F, 0.5F}, {0, 0});
}

void build_mixer(b2World &world)
{
    constexpr int side = 12;
    b2Body *drum = add_body(world, b2_kinematicBody, {0, 0});
    for (const float wall : {-8.0F, 8.0F}) {
        add_box(drum, {0.5F, 8}, {wall, 0});
        add_box(drum, {8, 0.5F}, {0, wall});
    }
    drum->SetAngularVelocity(0.5F);
    b2CircleShape ball;
    ball.m_radius = 0.3F;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            b2Body *body =
                add_body(world, b2_dynamicBody, {static_cast<float>(column) - 6, static_cast<float>(row) - 6});
            if ((row + column) % 3)
                add_box(body, {0.3F, 0.2F}, {0, 0});
            else
                body->CreateFixture(&ball, 5);
        }
    }
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    b2World world({0, -10});
    world.SetAllowSleeping(false);
    (std::strcmp(argv[1], "mixer") ? build_pyramid : build_mixer)(world);
    for (long step = std::strtol(argv[2], nullptr, 10); step > 0; step--)
        world.Step(1.0F / 60, 8, 3);
    int bodies = 0;
    for (const b2Body *body = world.GetBodyList(); body; body = body->GetNext())
        bodies += body->GetPosition().y > -20;
    std::printf("%d bodies\n", bodies);
}
