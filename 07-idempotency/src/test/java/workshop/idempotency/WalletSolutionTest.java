package workshop.idempotency;

import workshop.idempotency.solution.Wallet;

class WalletSolutionTest extends WalletCheck {
    @Override
    Answer answer() {
        return Wallet::credit;
    }
}
