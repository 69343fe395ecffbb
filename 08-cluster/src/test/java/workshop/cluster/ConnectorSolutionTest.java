package workshop.cluster;

import workshop.cluster.solution.Connector;

class ConnectorSolutionTest extends ConnectorCheck {
    @Override
    Answer answer() {
        return Connector::connect;
    }
}
