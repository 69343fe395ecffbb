package workshop.pubsub;

import workshop.pubsub.solution.SalesReport;

class SalesReportSolutionTest extends SalesReportCheck {
    @Override
    Answer answer() {
        return SalesReport::read;
    }
}
