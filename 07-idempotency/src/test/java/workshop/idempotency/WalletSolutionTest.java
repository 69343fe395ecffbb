package workshop.idempotency;

import workshop.idempotency.solution.Wallet;

class WalletSolutionTest extends WalletCheck {
    @Override
    Class<?> answer() {
        return Wallet.class;
    }
}
