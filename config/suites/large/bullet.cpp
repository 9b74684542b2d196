// Drops bodies of several shapes on a floor and prints where they come to lie: BODIES STEPS.
#include <cstdio>
#include <cstdlib>
#include <iterator>

#include "btBulletDynamicsCommon.h"

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    auto *world = new btDiscreteDynamicsWorld(&dispatcher, &broadphase, &solver, &configuration);
    world->addRigidBody(new btRigidBody(0, nullptr, new btStaticPlaneShape({0, 1, 0}, 0)));

    btCollisionShape *shapes[] = {
        new btBoxShape({0.5, 0.4, 0.6}),
        new btSphereShape(0.5),
        new btCapsuleShape(0.3, 0.6),
        new btCylinderShape({0.5, 0.3, 0.5}),
    };
    btRigidBody *last = nullptr;
    for (int i = 0; i < atoi(argv[1]); i++) {
        btCollisionShape *shape = shapes[i % std::size(shapes)];
        btVector3 inertia;
        shape->calculateLocalInertia(1, inertia);
        auto *body = new btRigidBody(1, nullptr, shape, inertia);
        body->translate(btVector3(i % 5 * 1.1 + i * 0.003, 1 + i / 25 * 1.5, i / 5 % 5 * 1.1));
        world->addRigidBody(body);
        if (i % 5 == 1)
            world->addConstraint(new btPoint2PointConstraint(*last, *body, {0.55, 0, 0}, {-0.55, 0, 0}));
        last = body;
    }
    for (int step = 0; step < atoi(argv[2]); step++) world->stepSimulation(1.0 / 60, 0);
    for (int i = 1; i < world->getNumCollisionObjects(); i++) {
        const btVector3 &place = world->getCollisionObjectArray()[i]->getWorldTransform().getOrigin();
        printf("%.1f %.1f %.1f\n", place.x(), place.y(), place.z());
    }
    exit(0);  // the world still refers to the solver and the others
}
