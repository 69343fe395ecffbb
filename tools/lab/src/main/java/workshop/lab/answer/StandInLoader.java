package workshop.lab.answer;

import static net.bytebuddy.jar.asm.Opcodes.GETSTATIC;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESTATIC;

import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.utility.OpenedClassReader;

/**
 * Loads an answer's package afresh, and points its calls about time at {@link StandIns}. It edits the classes
 * with Byte Buddy.
 */
final class StandInLoader extends ClassLoader {
    private static final String STAND_INS = Type.getInternalName(StandIns.class);
    private static final String UNIT = "java/util/concurrent/TimeUnit";
    private static final String TIME_AND_UNIT = "JL" + UNIT + ";)";
    private static final Set<String> REPLACED = Set.of(
            "java/lang/System.nanoTime()J",
            "java/lang/System.currentTimeMillis()J",
            "java/time/Instant.now()Ljava/time/Instant;",
            "java/lang/Thread.sleep(J)V",
            "java/util/concurrent/TimeUnit.sleep(J)V",
            "java/util/concurrent/locks/LockSupport.parkNanos(J)V",
            "java/lang/Object.wait(J)V",
            "com/rabbitmq/client/Channel.waitForConfirms(J)Z",
            "com/rabbitmq/client/Channel.waitForConfirmsOrDie(J)V");
    private static final Set<String> SCHEDULERS = Set.of("schedule", "delayedExecutor");

    final Clock clock;
    private final String ownPackage;

    StandInLoader(Class<?> answer, Clock clock) {
        super(answer.getClassLoader().getName(), answer.getClassLoader());
        this.clock = clock;
        ownPackage = answer.getPackageName() + ".";
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(ownPackage)) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded == null ? findClass(name) : loaded;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream file = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] code = withStandIns(file.readAllBytes());
            return defineClass(name, code, 0, code.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private static byte[] withStandIns(byte[] code) {
        ClassWriter writer = new ClassWriter(0);
        ClassVisitor eachMethod = new ClassVisitor(OpenedClassReader.ASM_API, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return new Redirect(super.visitMethod(access, name, type, generic, thrown));
            }
        };
        OpenedClassReader.of(code, /* experimental= */ true).accept(eachMethod, 0); // also reads a newer Java's classes
        return writer.toByteArray();
    }

    private static final class Redirect extends MethodVisitor {
        Redirect(MethodVisitor writer) {
            super(OpenedClassReader.ASM_API, writer);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
            if (REPLACED.contains(owner + "." + name + type)) {
                callStandIn(name, opcode == INVOKESTATIC ? type : "(L" + owner + ";" + type.substring(1));
                return;
            }
            if (type.contains(TIME_AND_UNIT) && owner.startsWith("java/util/concurrent/") && !owner.equals(UNIT)) {
                callStandIn(SCHEDULERS.contains(name) ? "pauseInNanos" : "limitInNanos", "(" + TIME_AND_UNIT + "J");
                super.visitFieldInsn(GETSTATIC, UNIT, "NANOSECONDS", "L" + UNIT + ";");
            }
            super.visitMethodInsn(opcode, owner, name, type, isInterface);
        }

        private void callStandIn(String name, String type) {
            super.visitMethodInsn(INVOKESTATIC, STAND_INS, name, type, /* isInterface= */ false);
        }
    }
}
