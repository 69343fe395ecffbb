package workshop.cli.judge;

import static net.bytebuddy.jar.asm.ClassReader.SKIP_CODE;
import static net.bytebuddy.jar.asm.Opcodes.ACC_PROTECTED;
import static net.bytebuddy.jar.asm.Opcodes.ACC_PUBLIC;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.FieldVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.utility.OpenedClassReader;
import org.jspecify.annotations.Nullable;
import workshop.cli.course.TextFiles;

/** All that another package sees of a compiled class and its nested classes, the values of constants included. */
final class PublicFace extends ClassVisitor {
    private final Set<String> declarations;
    private @Nullable String visibleClass;

    private PublicFace(Set<String> declarations) {
        super(OpenedClassReader.ASM_API);
        this.declarations = declarations;
    }

    /** Reads the class files, so none of their code runs. */
    static Set<String> of(Path classes, String className) {
        Path outer = classes.resolve(className.replace('.', '/'));
        Set<String> declarations = new HashSet<>();
        try {
            for (Path file : TextFiles.entries(outer.resolveSibling(""))) {
                if (TextFiles.name(file).split("[$.]", 2)[0].equals(TextFiles.name(outer))) {
                    OpenedClassReader.of(Files.readAllBytes(file), /* experimental= */ true)
                            .accept(new PublicFace(declarations), SKIP_CODE);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return declarations;
    }

    @Override
    public void visit(int version, int access, String name, String generic, String parent, String[] interfaces) {
        visibleClass = (access & ACC_PUBLIC) == 0 ? null : name;
        add(access, generic, parent, interfaces);
    }

    @Override
    public @Nullable FieldVisitor visitField(int access, String name, String type, String generic, Object constant) {
        add(access, name, type, generic, constant);
        return null;
    }

    @Override
    public @Nullable MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
        add(access, name, type, generic, thrown);
        return null;
    }

    private void add(int access, Object... parts) {
        if (visibleClass != null && (access & (ACC_PUBLIC | ACC_PROTECTED)) != 0) {
            declarations.add(visibleClass + " " + access + Arrays.deepToString(parts));
        }
    }
}
