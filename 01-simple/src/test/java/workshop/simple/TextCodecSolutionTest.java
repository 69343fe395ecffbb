package workshop.simple;

import workshop.simple.solution.TextCodec;

class TextCodecSolutionTest extends TextCodecCheck {
    @Override
    Class<?> answer() {
        return TextCodec.class;
    }
}
