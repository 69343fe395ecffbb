package workshop.lab.answer;

import static net.bytebuddy.jar.asm.Opcodes.DUP;
import static net.bytebuddy.jar.asm.Opcodes.DUP2;
import static net.bytebuddy.jar.asm.Opcodes.DUP2_X1;
import static net.bytebuddy.jar.asm.Opcodes.DUP_X2;
import static net.bytebuddy.jar.asm.Opcodes.GETSTATIC;
import static net.bytebuddy.jar.asm.Opcodes.ICONST_0;
import static net.bytebuddy.jar.asm.Opcodes.ICONST_1;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESPECIAL;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESTATIC;
import static net.bytebuddy.jar.asm.Opcodes.POP;
import static net.bytebuddy.jar.asm.Opcodes.POP2;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Type;
import net.bytebuddy.utility.OpenedClassReader;

/** Loads an answer's package afresh, and points its calls about time, maps and the machine at {@link StandIns}. */
final class StandInLoader extends ClassLoader {
    private static final String STAND_INS = Type.getInternalName(StandIns.class);
    private static final String UNIT = "java/util/concurrent/TimeUnit";
    private static final String TIME_AND_UNIT = "JL" + UNIT + ";)";
    private static final Set<String> REPLACED = Set.of(
            "java/lang/System.nanoTime()J",
            "java/lang/System.currentTimeMillis()J",
            "java/time/Instant.now()Ljava/time/Instant;",
            "java/nio/charset/Charset.defaultCharset()Ljava/nio/charset/Charset;",
            "java/lang/Runtime.availableProcessors()I",
            "java/net/InetAddress.getLocalHost()Ljava/net/InetAddress;",
            "java/lang/System.getenv()Ljava/util/Map;",
            "java/lang/System.getenv(Ljava/lang/String;)Ljava/lang/String;",
            "java/lang/Thread.sleep(J)V",
            "java/util/concurrent/TimeUnit.sleep(J)V",
            "java/util/concurrent/locks/LockSupport.parkNanos(J)V",
            "java/lang/Object.wait(J)V",
            "com/rabbitmq/client/Channel.waitForConfirms(J)Z",
            "com/rabbitmq/client/Channel.waitForConfirmsOrDie(J)V");
    private static final String CHARSET = "Ljava/nio/charset/Charset;";
    /** Each uses the default charset, and has a twin that takes a charset as its last argument. */
    private static final Set<String> WITHOUT_CHARSET = Set.of(
            "java/lang/String.getBytes()[B",
            "java/lang/String.<init>([B)V",
            "java/lang/String.<init>([BII)V",
            "java/io/ByteArrayOutputStream.toString()Ljava/lang/String;",
            "java/io/InputStreamReader.<init>(Ljava/io/InputStream;)V",
            "java/io/OutputStreamWriter.<init>(Ljava/io/OutputStream;)V");

    private static final Set<String> SCHEDULERS = Set.of("schedule", "delayedExecutor");
    /** An answer may leave its pauses to this class, so it is loaded with the answer. */
    private static final String BACK_OFF = "workshop.common.Outage";

    /** By the number of a call's arguments, the instructions that copy its object from under them to the top of the stack. */
    private static final List<List<Integer>> COPY_OBJECT =
            List.of(List.of(DUP), List.of(DUP2, POP), List.of(DUP2_X1, POP2, DUP_X2));

    private static final AtomicInteger hosts = new AtomicInteger();

    /** Each program has another, as a container has after each deployment. */
    final String hostName = "host-" + hosts.incrementAndGet();

    final Clock clock;
    final SharedMaps maps = new SharedMaps();
    private final String ownPackage;
    private final List<String> helpers;

    StandInLoader(Class<?> answer, Clock clock, Class<?>... helpers) {
        super(answer.getClassLoader().getName(), answer.getClassLoader());
        this.clock = clock;
        this.helpers = Stream.of(helpers).map(Class::getName).toList();
        ownPackage = answer.getPackageName() + ".";
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(ownPackage) && !name.equals(BACK_OFF) && !helpers.contains(name)) {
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
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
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
            if (WITHOUT_CHARSET.contains(owner + "." + name + type)) {
                callStandIn("defaultCharset", "()" + CHARSET);
                super.visitMethodInsn(opcode, owner, name, type.replace(")", CHARSET + ")"), isInterface);
                return;
            }
            if (type.contains(TIME_AND_UNIT) && owner.startsWith("java/util/concurrent/") && !owner.equals(UNIT)) {
                callStandIn(SCHEDULERS.contains(name) ? "pauseInNanos" : "limitInNanos", "(" + TIME_AND_UNIT + "J");
                super.visitFieldInsn(GETSTATIC, UNIT, "NANOSECONDS", "L" + UNIT + ";");
            }
            if (owner.matches("java/util/\\w*Map") && opcode != INVOKESTATIC && opcode != INVOKESPECIAL) {
                announceMapCall(name, Type.getArgumentTypes(type).length);
            }
            super.visitMethodInsn(opcode, owner, name, type, isInterface);
        }

        private void announceMapCall(String name, int arguments) {
            if (arguments < COPY_OBJECT.size()) {
                COPY_OBJECT.get(arguments).forEach(super::visitInsn);
                super.visitInsn(name.startsWith("put") ? ICONST_1 : ICONST_0);
                callStandIn("enterMap", "(Ljava/lang/Object;Z)V");
            }
        }

        private void callStandIn(String name, String type) {
            super.visitMethodInsn(INVOKESTATIC, STAND_INS, name, type, /* isInterface= */ false);
        }
    }
}
