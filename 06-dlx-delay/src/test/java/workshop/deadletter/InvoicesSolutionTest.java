package workshop.deadletter;

import workshop.deadletter.solution.Invoices;

class InvoicesSolutionTest extends InvoicesCheck {
    @Override
    Answer answer() {
        return Invoices::declare;
    }
}
